"""Code for the few programs whose words a row of the table cannot describe. A row names its reader."""
