import pytest

from autoresearch.errors import UsageError
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree


def test_settings_are_refused_for_their_true_fault(repo):
    def read(content):
        with Git(repo.folder) as git:
            return read_settings(Tree(git, repo.commit({".github/autoresearch.yml": content})))

    assert read("drafts: true\n" + "# note\n" * 1000).drafts
    with pytest.raises(UsageError, match="2,450,013 bytes, which is over the limit of 2,000,000"):
        read("drafts: true\n" + "# note\n" * 350_000)
