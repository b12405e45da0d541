import pytest

from dialect_audit.glmms.formulas import as_mathematics, without


@pytest.mark.parametrize(
    ("formula", "left"),
    [
        ("y ~ a * b * c + (1 | item)", "y ~ a + c + a:c + (1 | item)"),
        ("y~b+a:b", "y ~ 1"),
        ("y ~ (a + c)^2 - 1", "y ~ (a + c)^2 - 1"),
    ],
)
def test_every_term_of_a_constant_column_is_left_out(formula, left):
    assert without(formula, ["b"]) == left


def test_a_formula_is_set_with_a_coefficient_for_each_term():
    assert as_mathematics("no_reply ~ a:b + (1 | g)", "binomial") == (
        r"$$\begin{aligned} \operatorname{logit} P(\text{no reply}) &= \beta_0 + "
        r"\beta_{\text{a} \times \text{b}} + u_{\text{g}} \end{aligned}$$"
    )
