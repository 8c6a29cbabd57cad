"""What every service's HTTP routes share: guards, access and errors."""
