"""Every table, in a module named for the one service that writes it.

Times are Unix seconds.
A `change` column holds a number from `Transaction.advance`, by which views follow the table.
"""
