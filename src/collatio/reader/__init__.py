"""The built-in reader: a layout model that finds lines and a CTC model that reads them."""
