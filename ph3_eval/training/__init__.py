"""What the methods that are trained by gradients share."""
