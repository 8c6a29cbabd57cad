from newsweave.runtime.service import Context, Service, Task
from newsweave.trainer.recipe import all_recipes
from newsweave.trainer.routes import routes
from newsweave.trainer.runs import Tally, train_if_due

CHECK_SECONDS = 5


def build(context: Context) -> Service:
    recipes = all_recipes()
    tallies = {name: Tally() for name in recipes}

    def train() -> None:
        for recipe in recipes.values():
            train_if_due(context, recipe, tallies[recipe.name])

    return Service(
        tasks=[Task("trainer", train, CHECK_SECONDS, single=True)],
        routes=routes(context, recipes.keys()),
    )
