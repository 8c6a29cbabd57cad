"""The steps of `fusion.plan`. Each adds facts to a draft."""
