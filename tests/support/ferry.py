"""An invented story in three reports."""

FIRE = {
    "id": "fire",
    "title": "Fire breaks out on the ferry Aurora off Skarvik",
    "body": "A fire broke out in the engine room of the Aurora during a night crossing to Skarvik.",
    "source": "Nordsund Wire",
    "category": "Accidents",
}
RESCUE = {
    "id": "rescue",
    "title": "Passengers rescued from burning ferry Aurora off Skarvik",
    "body": "A total of 310 passengers have been rescued by lifeboats from the burning ferry Aurora, "
    "the Skarvik coast guard said.",
    "source": "Radio Kestrel",
    "category": "Accidents",
}
ARREST = {
    "id": "arrest",
    "title": "Captain of the ferry Aurora arrested after Skarvik fire",
    "body": "Prosecutors in Skarvik have charged the captain of the Aurora with ignoring 2 fire alarms.",
    "source": "Varnholm Courier",
    "category": "Accidents",
}


def texts(narrative):
    return [sentence["text"] for sentence in narrative["sentences"]]
