"""The stored records, one module a subject. Every number in prose and tables comes from them."""
