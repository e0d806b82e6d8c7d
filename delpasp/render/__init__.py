"""Text, pictures, pages and exports."""
