"""Turn scans of historical documents into text."""
