"""What every model needs: the hub, model folders, LoRA, devices and batches."""
