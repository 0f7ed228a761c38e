"""The policy task: logged actions, re-weighted to stand for another policy."""

from evalpact.runtime.tasks.policy.task import Policy

__all__ = ["Policy"]
