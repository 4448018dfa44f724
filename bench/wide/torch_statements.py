"""Each operation of the wide pass, in the fastest form that PyTorch has for it.

A statement names its operands, which are those of operands.hpp in the same memory. That memory is column-major, and
PyTorch prefers rows, so a statement may ask for transposes instead, as `at` for `a`. Its result is then transposed too.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import linalg

Statement = Callable[..., Any]
PAGE = (-2, -1)
OTHER_PRECISION = {
    torch.float32: torch.float64,
    torch.float64: torch.float32,
    torch.complex64: torch.complex128,
    torch.complex128: torch.complex64,
}

# Operands that are made beforehand from the others.
DERIVED: dict[str, Statement] = {
    "lu": lambda a: linalg.lu_factor(a),
    "eye": lambda a: torch.eye(a.shape[-1], dtype=a.dtype, device=a.device).expand_as(a),
    "ones": lambda at: torch.ones_like(at[..., :1]),
    "indices": lambda labels: labels[..., 0].long(),
    "a3": lambda at: at.reshape(-1, *at.shape[-2:]),
    "a0": lambda a: a if a.dim() == 2 else a[0],
    "s0": lambda s: s if s.dim() == 2 else s[0],
    "corner": lambda st: st[..., :2, :2].contiguous(),
    # Row-major, because eig and eigvals of PyTorch 2.11 overwrite a column-major operand on a GPU.
    "square": lambda a: a[..., : a.shape[-1], :].contiguous(),
}


def unary(function: Statement) -> Statement:
    return lambda at: function(at)


def binary(function: Statement) -> Statement:
    return lambda at, bt: function(at, bt)


def add_eye(at: Any) -> Any:
    result = at.clone()
    result.diagonal(0, -2, -1).add_(0.5)
    return result


def sigmoid_gradient(at: Any) -> Any:
    s = torch.sigmoid(at)
    return s * (1 - s)


def zero_bias(at: Any) -> Any:
    result = at.clone()
    result[..., -1, :] = 0
    return result


def dot(at: Any, bt: Any) -> Any:
    if at.dim() == 2 and at.is_contiguous():
        return torch.vdot(at.view(-1), bt.view(-1))
    return (at.conj() * bt).sum(PAGE)


def kron(at: Any, corner: Any) -> Any:
    """PyTorch's own would pair every page with every other."""
    if at.dim() == 2:
        return torch.kron(at.contiguous(), corner)
    return (at[:, :, None, :, None] * corner[:, None, :, None, :]).flatten(3).flatten(1, 2)


def identity(s: Any) -> Any:
    eye = torch.eye(s.shape[-1], dtype=s.dtype, device=s.device)
    return eye if s.dim() == 2 else eye.expand_as(s).contiguous()


def adjugate(a: Any) -> Any:
    return linalg.inv(a) * linalg.det(a)[..., None, None]


def set_entry(c: Any) -> Any:
    c[(0,) * (c.dim() - 2) + (1, 1)] = 2
    return c


SAME_NAMES = """abs square sqrt exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh asin acos atan erf
floor ceil round sigmoid"""
STATEMENTS: dict[str, Statement] = {
    **{name: unary(getattr(torch, name)) for name in SAME_NAMES.split()},
    **{name: binary(getattr(torch, name)) for name in ("add", "pow", "atan2", "hypot", "minimum", "fmin", "fmax")},
    "zeros": unary(torch.zeros_like),
    "uniform": unary(torch.rand_like),
    "normal": unary(torch.randn_like),
    "copy": unary(torch.clone),
    "assign": lambda at, ct: ct.copy_(at),
    "fill": lambda ct: ct.fill_(2),
    "cast": lambda at: at.to(OTHER_PRECISION[at.dtype]),
    "negate": unary(torch.neg),
    "subtract": lambda at, bt: torch.sub(at, bt, alpha=3),
    "add-number": lambda at: at + 1,
    "add-eye": add_eye,
    "scale": lambda at: at * 2.5,
    "divide": lambda at: at / 3,
    "hadamard": binary(torch.mul),
    "quotient": binary(torch.div),
    "map": lambda at, bt: torch.addcmul(torch.exp(-at), at, bt),
    "sigmoid-gradient": sigmoid_gradient,
    "pow-3": lambda at: torch.pow(at, 3),
    "pow-half": lambda at: torch.pow(at, 0.5),
    "pow-number": lambda at: torch.pow(at, 1.7),
    "real": lambda at: at.real.contiguous(),
    "imag": lambda at: at.imag.contiguous(),
    "arg": unary(torch.angle),
    "conj": unary(torch.conj_physical),
    "isnan": lambda at: torch.isnan(at).to(at.dtype),
    "isinf": lambda at: torch.isinf(at).to(at.dtype),
    "isfinite": lambda at: torch.isfinite(at).to(at.dtype),
    "maximum": lambda at: torch.clamp(at, min=0.5),
    "select": lambda at, bt: torch.where(at < bt, at, -bt),
    "cross-entropy": lambda at, bt: torch.nn.functional.binary_cross_entropy_with_logits(at, bt, reduction="none"),
    # Rearrangements
    "transpose": lambda at: at.mT.contiguous(),
    "adjoint": lambda at: at.mH.contiguous(),
    "reshape": lambda at: at.clone().view(at.mT.shape),
    "broadcast-column": lambda at, vt: vt.expand_as(at).contiguous(),
    "broadcast-row": lambda at, x: x.expand_as(at).contiguous(),
    "add-column": lambda at, vt: at + vt,
    "add-row": lambda at, x: at + x,
    "hconcat": lambda at, bt: torch.cat((at, bt), -2),
    "vconcat": lambda at, bt: torch.cat((at, bt), -1),
    "from-pages": lambda a3: a3.permute(1, 2, 0).clone(memory_format=torch.contiguous_format).flatten(0, 1).mT,
    "from-pages-rows": lambda a3: a3.permute(2, 1, 0).contiguous().flatten(0, 1).mT,
    "to-pages": lambda a0: a0.contiguous(),
    "add-bias": lambda at, ones: torch.cat((ones, at), -1),
    "remove-bias": lambda at: at[..., 1:].contiguous(),
    "zero-bias": zero_bias,
    "lower-triangle": unary(torch.triu),
    "upper-triangle": unary(torch.tril),
    "row": lambda a: a[..., 1, :].contiguous(),
    "diagonal": lambda a: a.diagonal(0, -2, -1).contiguous(),
    "map-vector": lambda at: torch.stack((at, at * at), -1),
    "one-hot": lambda at, indices: torch.zeros_like(at).scatter_(-2, indices.unsqueeze(-2), 1),
    # Reductions
    "sum": lambda at: at.sum(PAGE),
    "sum-columns": lambda a: a.sum(-2),
    "sum-rows": lambda a: a.sum(-1),
    "sum-pages": lambda a3: a3.sum(0).mT,
    "mean": lambda at: at.mean(PAGE),
    "mean-rows": lambda a: a.mean(-1),
    "dot": dot,
    "norm": lambda at: linalg.vector_norm(at, dim=PAGE),
    "norm-columns": lambda a: linalg.vector_norm(a, dim=-2),
    "norm-one": lambda a: linalg.matrix_norm(a, 1),
    "norm-infinity": lambda a: linalg.matrix_norm(a, torch.inf),
    "min": lambda at: at.amin(PAGE),
    "max": lambda at: at.amax(PAGE),
    "max-columns": lambda a: a.amax(-2),
    "min-rows": lambda a: a.amin(-1),
    "max-pages": lambda a3: a3.amax(0).mT,
    "argmin": lambda at: at.flatten(-2).argmin(-1),
    "argmax-columns": lambda a: a.argmax(-2),
    "argmax-rows": lambda a: a.argmax(-1),
    "logsumexp": lambda at: at.logsumexp(PAGE),
    "logsumexp-columns": lambda a: a.logsumexp(-2),
    "logsumexp-rows": lambda a: a.logsumexp(-1),
    "softmax-columns": lambda at: at.softmax(-1),
    "softmax-rows": lambda at: at.softmax(-2),
    "softmax-pages": lambda a3: a3.softmax(0).mT,
    # Products
    "product": lambda at, st: st @ at,
    "product-adjoint": lambda at, s: s.conj() @ at,
    "inner-products": lambda a, bt: bt @ a,
    "gram": lambda a, at: at @ a.conj(),
    "product-add": lambda at, st, bt: (torch.addmm if at.dim() == 2 else torch.baddbmm)(bt, st, at, alpha=2),
    "many-by-one": lambda at, s0: s0.mT @ at,
    "one-by-many": lambda a0, st: st @ a0.mT,
    "matrix-vector": lambda at, xt: xt @ at,
    "adjoint-vector": lambda a, v: a.mH @ v,
    "vector-matrix": lambda at, v: at @ v,
    "outer": lambda vt, x: x * vt,
    "trace": lambda s: s.diagonal(0, -2, -1).sum(-1),
    "identity": identity,
    "diag": lambda x: torch.diag_embed(x[..., 0]),
    "kron": kron,
    # Solvers
    "inverse": lambda a: linalg.inv(a),
    "try-inverse": lambda a: linalg.inv_ex(a)[0],
    "solve": lambda a, v: linalg.solve(a, v),
    "solve-square": lambda a, b: linalg.solve(a, b),
    "try-solve": lambda a, v: linalg.solve_ex(a, v)[0],
    "right-divide": lambda a, b: linalg.solve(a, b, left=False),
    "det": lambda a: linalg.det(a),
    "slogdet": lambda a: linalg.slogdet(a)[0],
    "rcond": lambda a: linalg.cond(a, 1).reciprocal(),
    "adjugate": adjugate,
    "cofactors": lambda a: adjugate(a).mT,
    "lu": lambda a, v: (linalg.lu_factor_ex(a), v)[1],
    "lu-solve": lambda lu, v: linalg.lu_solve(*lu, v),
    "lu-solve-square": lambda lu, b: linalg.lu_solve(*lu, b),
    "lu-inverse": lambda lu, eye: linalg.lu_solve(*lu, eye),
    "cholesky": lambda p: linalg.cholesky(p),
    "try-cholesky": lambda p: linalg.cholesky_ex(p)[0],
    "cholesky-solve": lambda lower, v: torch.cholesky_solve(v, lower),
    "cholesky-solve-square": lambda lower, b: torch.cholesky_solve(b, lower),
    "cholesky-inverse": lambda lower: torch.cholesky_inverse(lower),
    "triangular": lambda lower, v: linalg.solve_triangular(lower, v, upper=False),
    "triangular-square": lambda lower, b: linalg.solve_triangular(lower, b, upper=False),
    "expm": lambda at: linalg.matrix_exp(at),
    "matrix-power": lambda at: linalg.matrix_power(at, 10),
    # Decompositions
    "qr": lambda a: linalg.qr(a)[1],
    "svd": lambda a: linalg.svd(a, full_matrices=False)[1],
    "svdvals": lambda a: linalg.svdvals(a),
    "eigh": lambda p: linalg.eigh(p)[0],
    "eigvalsh": lambda p: linalg.eigvalsh(p),
    "eig": lambda square: linalg.eig(square)[0],
    "eigvals": lambda square: linalg.eigvals(square),
    "lstsq": lambda a, v: linalg.lstsq(a, v)[0],
    "pinv": lambda a: linalg.pinv(a),
    "rank": lambda a: linalg.matrix_rank(a),
    "cond": lambda a: linalg.cond(a),
    # Transfers
    "from-host": lambda at, host: host.to(at.device),
    "copy-to": lambda at, host: (host.copy_(at), at)[1],
    "at": lambda a0, a: (a0[0, 0].item(), a)[1],
    "set": set_entry,
}
