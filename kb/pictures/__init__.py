"""Read the text in screenshots, where the ocr extra is installed."""
