"""The owner's fixes, as the index applies them. `observability.fixes` makes, proves and keeps them."""
