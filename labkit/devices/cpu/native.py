"""Native callbacks, compiled from the LLVM files in this folder so that no C compiler is needed."""

from importlib.resources import files


def compiled(file: str, functions: list[str], variables: tuple[str, ...] = ()) -> list[int]:
    """The addresses of these functions, and then of these variables. They are never freed."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    source = files(__package__).joinpath(file).read_text("utf-8")
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(source), machine)
    engine.finalize_object()
    addresses = [engine.get_function_address(name) for name in functions]
    addresses += [engine.get_global_value_address(name) for name in variables]
    engine.detach()  # or llvmlite would free the code at exit, while arrays still need it
    return addresses
