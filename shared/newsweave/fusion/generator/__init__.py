"""The trained generator (GNR 4.3): it chooses the headline and the emphasis for readers."""
