"""Special functions: aliases, and the operators declared as `special_<name>`."""

from tensel import _ops
from tensel._declared.special import *  # noqa: F403

digamma = psi = _ops.digamma
erf = _ops.erf
erfc = _ops.erfc
erfinv = _ops.erfinv
exp2 = _ops.exp2
expit = _ops.sigmoid
expm1 = _ops.expm1
gammaln = _ops.lgamma
log1p = _ops.log1p
log_softmax = _ops.log_softmax
logit = _ops.logit
logsumexp = _ops.logsumexp
round = _ops.round
sinc = _ops.sinc
softmax = _ops.softmax
xlogy = _ops.xlogy
