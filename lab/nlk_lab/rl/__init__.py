"""NLK for reinforcement learning. See docs/rl-environment.md."""

try:
    from nlk_lab.rl.encoding import action_for, features_for, move_for, observation_for
    from nlk_lab.rl.environment import env
    from nlk_lab.rl.registration import register
    from nlk_lab.rl.single import single_env
    from nlk_lab.rl.vector import sb3_env, vector_env
except ImportError as error:
    error.add_note('nlk_lab.rl needs PettingZoo. In a clone of nlk, run: pip install ".[rl]"')
    raise

__all__ = [
    "action_for", "env", "features_for", "move_for", "observation_for", "sb3_env", "single_env",
    "vector_env",
]  # fmt: skip

register()
