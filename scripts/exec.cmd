@rem Stands in on Windows for the `exec` in the npm scripts, which cmd.exe lacks.
@%*
