"""The procedure of Terregrossa and Şener (2023), on any price table."""
