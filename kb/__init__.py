"""The knowledge base. It reads what the tracker stores, and can be rebuilt from it."""
