"""Every command and route, on small and large inputs."""
