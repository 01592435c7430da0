# The manual pages and shell completions, for `make install`.

SHARE = $(DESTDIR)$(PREFIX)/share

.PHONY: install install-docs
install: install-docs
install-docs:
	install -Dm644 -t $(SHARE)/man/man1 $(wildcard docs/man/*.1)
	install -Dm644 -t $(SHARE)/man/man5 $(wildcard docs/man/*.5)
	install -Dm644 docs/completion/assay.bash $(SHARE)/bash-completion/completions/assay
	ln -sf assay $(SHARE)/bash-completion/completions/assay-trial
	install -Dm644 docs/completion/assay.zsh $(SHARE)/zsh/site-functions/_assay
