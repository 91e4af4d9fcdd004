"""The admin: pairs, datasets and cases."""
