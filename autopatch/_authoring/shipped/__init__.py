"""Files that `init` copies into a team's folder. They run there, without autopatch."""
