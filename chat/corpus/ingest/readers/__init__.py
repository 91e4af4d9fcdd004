"""Files and web pages, read into documents. Nothing here touches the database."""
