"""A purchasing plan: joint paths of prices and rates, turned into cost by contracts and tonnes."""
