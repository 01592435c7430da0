# The manual pages and shell completions, for `make install`.

# Debian's zsh looks in one folder for packages, and in another under /usr/local.
ZSH_FOLDER = $(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)

.PHONY: install install-docs
install: install-docs
install-docs:
	install -Dm644 -t $(SHARE)/man/man1 $(wildcard docs/man/*.1)
	install -Dm644 -t $(SHARE)/man/man5 $(wildcard docs/man/*.5)
	install -Dm644 docs/completion/assay.bash $(SHARE)/bash-completion/completions/assay
	ln -sf assay $(SHARE)/bash-completion/completions/assay-trial
	install -Dm644 docs/completion/assay.zsh $(SHARE)/zsh/$(ZSH_FOLDER)/_assay
