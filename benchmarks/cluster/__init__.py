"""Times a cluster, and proves that faults, overload and a full disk lose nothing."""
