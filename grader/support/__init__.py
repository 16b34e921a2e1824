"""Small tools that every stage uses: text, files, paths, notebooks and child processes."""
