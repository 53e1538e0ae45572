"""Our own rules, matched against syntax trees by ast-grep."""
