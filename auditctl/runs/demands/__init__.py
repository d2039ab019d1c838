"""The keys of a policy section about runs. `table` lists them, each with how it is checked and learned."""
