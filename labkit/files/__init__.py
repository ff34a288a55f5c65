"""Reading and writing files: text, JSON, spreadsheets and SQLite."""
