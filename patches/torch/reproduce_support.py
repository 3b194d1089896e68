"""What the reproducers of torch share: a cheap compiler, and process groups over loopback.

They use the CPU. With AUTOPATCH_REPRODUCE_DEVICE=cuda, those of the compiler and of fully_shard use
a GPU.
"""

import contextlib
import datetime
import multiprocessing
import os
import pickle
import signal
import tempfile
import traceback
from multiprocessing.connection import wait

DEVICE = os.environ.get("AUTOPATCH_REPRODUCE_DEVICE", "cpu")
if DEVICE == "cpu":
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = "lo"


@contextlib.contextmanager
def empty_compile_cache():
    """Inductor builds scalar code in this process, which takes a fraction of the usual time."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        from torch._inductor import config

        config.compile_threads = 1
        config.cpp.vec_isa_ok = False
        if hasattr(config, "cpp_cache_precompile_headers"):
            config.cpp_cache_precompile_headers = False
        yield folder


def graph_passes(graph, inputs):
    """A backend with inductor's rewrites of the joint graph, whose result then runs eagerly."""
    from functorch.compile import make_boxed_func
    from torch._inductor.compile_fx import compile_fx

    def run_eagerly(rewritten, *args, **kwargs):
        return make_boxed_func(rewritten.forward)

    return compile_fx(graph, inputs, inner_compile=run_eagerly)


def dtensor():
    """The module of DTensor, which became public in 2.5."""
    import torch.distributed._tensor

    return torch.distributed._tensor


def sharded(tensor, mesh, dim=0):
    return dtensor().distribute_tensor(tensor.clone(), mesh, [dtensor().Shard(dim)])


def whole(value):
    """`full_tensor()`, also where gloo has no averaging reduction."""
    if getattr(value.placements[0], "reduce_op", None) != "avg":
        return value.full_tensor()
    mesh = value.device_mesh
    shares = dtensor().DTensor.from_local(value.to_local(), mesh, [dtensor().Partial()])
    return shares.full_tensor() / mesh.size()


def _join(folder, rank, size, device):
    import torch.distributed as dist
    from torch.distributed.device_mesh import init_device_mesh

    dist.init_process_group(
        "gloo" if device == "cpu" else "nccl",
        store=dist.FileStore(os.path.join(folder, "store"), size),
        rank=rank,
        world_size=size,
        timeout=datetime.timedelta(seconds=120),
    )
    return init_device_mesh(device, (size,))


def _on_ranks(check, size):
    """Call `check(mesh)` in forked ranks, and return what it gives on the first.

    The ranks are killed at the end, because taking gloo down in good order can hang.
    """

    def work(rank):
        import torch

        torch.set_num_threads(1)  # OpenMP would wait for the parent's threads, which a fork lacks.
        try:
            found = check(_join(folder, rank, size, "cpu")), None
        except Exception as error:
            traceback.print_exc()
            found = None, repr(error)
        if rank == 0:
            sender.send_bytes(pickle.dumps(found))
        signal.pause()  # Another rank may still need this one.

    dtensor()  # Imported once, before the fork.
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder:
        ranks = [context.Process(target=work, args=(rank,)) for rank in range(size)]
        for process in ranks:
            process.start()
        try:
            wait([receiver, *(process.sentinel for process in ranks)])
            if not receiver.poll():
                raise RuntimeError("a rank died")
            result, error = pickle.loads(receiver.recv_bytes())
        finally:
            for process in ranks:
                process.kill()
                process.join()
    if error:
        raise RuntimeError(error)
    return result


def on_two_ranks(check):
    return _on_ranks(check, 2)


def on_one_rank(check):
    if DEVICE == "cpu":
        return _on_ranks(check, 1)
    import torch.distributed as dist

    with tempfile.TemporaryDirectory() as folder:
        mesh = _join(folder, 0, 1, DEVICE)
        try:
            return check(mesh)
        finally:
            dist.destroy_process_group()
