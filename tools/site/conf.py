"""Sphinx's settings. build.py writes the pages that they apply to."""

import os

import batten
from public_names import OPTIONAL_PACKAGES

project = "batten"
release = batten.__version__
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_heading_anchors = 4
html_theme = "furo"
html_title = f"batten {release}"
html_show_copyright = False
html_copy_source = False
toc_object_entries_show_parents = "hide"

# Breathe declares the namespace again for each header.
suppress_warnings = ["duplicate_declaration.cpp"]
breathe_projects = {"batten": os.environ["BATTEN_DOXYGEN_OUTPUT"] + "/xml"}
breathe_default_project = "batten"
breathe_default_members = ("members", "undoc-members")
breathe_show_include = False
breathe_show_define_initializer = True
breathe_domain_by_extension = {"hpp": "cpp", "cuh": "cpp"}

autodoc_mock_imports = OPTIONAL_PACKAGES
autodoc_typehints = "none"
autodoc_member_order = "bysource"
default_role = "literal"
