# The project's folder in a monorepo, from the repository's root. Found by itself where there is only one.
package: null

# What precedes the version in this project's tags, such as sdk/v or name-v. Found by itself where only one fits.
tag_prefix: null

# Globs of files (pkg/vendor/**) or dotted names (pkg.experimental.*) that are not compared.
exclude: []

# Kinds of change to leave out, such as doc-changed.
ignore: []

# Kinds to move to another category, such as "default-changed: breaking".
categories: {}

# The heading of each section.
titles:
  security: Security
  stacks: Effects on stacks
  breaking: Breaking changes
  deprecated: Deprecated
  added: Added
  changed: Changed
  fixed: Fixed
  typing: Typing
  possible: Possible uses
  guarded: Guarded uses
  docs: Documentation
  cosmetic: Cosmetic
  internal: Internal

# Regular expressions for the markers around examples in docstrings. Yours are added to these.
example_markers:
  - '<!--(Start|End) PulumiCodeChooser -->'
  - '\{\{% /?examples? %\}\}'

# A built-in template (changelog or release), or a Tera file beside this one.
template: changelog

# Whether pull requests, commits, news fragments and links to GitHub or GitLab join the notes.
commits: true

# Whether each link is followed by its author.
authors: false

# semver: a break takes a major step. deprecation: a minor step may remove what was deprecated, or is
# announced by name. calver: the same for versions that are dates.
versioning: semver

check:
  # The breaks that fail the gate. Without typing, such a break is a warning.
  breaks: [runtime]
  # Whether an addition or a deprecation in a patch release fails it too.
  strict: false
  # Known breaks that pass, such as "- {path: pkg.old_name, reason: It never worked}".
  accept: []

# The command that downloads releases, such as "uvx pip". Without it, the pip or the uv on the PATH.
pip: null

# Input past one of these is refused.
limits:
  file_bytes: 67108864
  total_bytes: 2147483648
  entries: 500000
  nesting: 10000
