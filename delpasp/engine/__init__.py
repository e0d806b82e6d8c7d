"""The one door to arguments, defeats and warrant, and the answers that are kept between queries."""
