"""What the layers keep. The backward checks forgive a wrong value there, so it is told here.

The hidden `layer_keeps` gives the points. The steps that are read are those of the backward checks.
"""

from assignment.lab.forward_probes import not_kept
from assignment.public.test_backward import trial
from assignment.public.test_forward import test_example_hidden
from assignment.public.test_other_activations import GRADIENTS, trial_with

from grader.judge import check, fail, msg


def needs_own_values(steps, activation):
    """Fail if the output is right, and `backward` still does better from our forward pass."""
    if steps.is_output_right and steps.needs_handing:
        fail(msg("mlp.wrongly-kept", sizes="[2, 2, 1]", activation=activation))


@check(
    part="forward",
    points=0,
    required=True,
    needs=[test_example_hidden],
    fr="Exemple du sujet : les couches gardent ce dont `backward` a besoin.",
)
def test_example_keeps(student):
    """Worked example: the layers keep what `backward` needs."""
    if trial(student).makes_step:
        needs_own_values(trial(student), "sigmoid")
        for name in GRADIENTS:
            needs_own_values(trial_with(student, name), name)
    elif names := not_kept(student):  # no step shows yet that `backward` can do without them
        fail(msg("evidence.kept", names=names))
