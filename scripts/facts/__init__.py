"""The steps that turn GeoNames, CLDR and the corrections file into the built-in facts."""
