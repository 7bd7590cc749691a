"""Files that users write, read with limits and with messages that name the fault."""
