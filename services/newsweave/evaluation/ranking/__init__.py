"""The ranking benchmark: logged impressions, replayed in time order."""
