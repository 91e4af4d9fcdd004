"""The admin site as a whole, and what its pages compute. The pages are in `observability.admin`."""
