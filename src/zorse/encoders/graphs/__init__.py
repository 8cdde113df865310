"""The PyTorch side of each model. Imported only to export one, or to run it on a GPU."""
