"""NLK as a PettingZoo AEC environment. See docs/rl-environment.md."""

try:
    from nlk_lab.rl.encoding import action_for, move_for, observation_for
    from nlk_lab.rl.environment import env
except ImportError as error:
    error.add_note('nlk_lab.rl needs PettingZoo. In a clone of nlk, run: pip install ".[rl]"')
    raise

__all__ = ["action_for", "env", "move_for", "observation_for"]
