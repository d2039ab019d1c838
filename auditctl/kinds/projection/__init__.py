"""OpenAI4S Auto Mode histories: four stages of rules, then the reduction."""
