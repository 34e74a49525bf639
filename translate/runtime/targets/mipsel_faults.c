/* An access to the kernel's half of the address space is an address error on MIPS, for which Linux
 * raises SIGBUS with no address. The format requires SIGSEGV, so the runtime always handles SIGBUS,
 * decodes the instruction, and raises SIGSEGV in its place. */
#include "translate/runtime/syscalls/signal_handlers.h"

constexpr word KERNEL_SPACE_START = 0x80000000;

/* These opcodes all have a base register and an offset. */
static bool is_memory_access(word instruction)
{
    return instruction >> 26 >= 0x20;
}

/* Returns 0 if the address is not known. */
static word get_fault_address(const siginfo_t *info, const struct sigcontext *state)
{
    /* A floating-point access goes to the kernel's FPU emulator, which reports the address. */
    if (info->si_code != SI_KERNEL)
        return info->si_code == BUS_ADRERR ? to_address(info->si_addr) : 0;
    if ((word)state->sc_pc >= KERNEL_SPACE_START || state->sc_pc % sizeof(word))
        return (word)state->sc_pc;
    /* For a fault in a delay slot, the program counter is that of the branch. */
    const word *code = to_pointer(state->sc_pc);
    word instruction = is_memory_access(code[0]) ? code[0] : code[1];
    word base = (word)state->sc_regs[instruction >> 21 & 31];
    return is_memory_access(instruction) ? base + (int16_t)instruction : 0;
}

/* Queues the signal for delivery in `context`, when the running handler returns. */
static void force_signal_on_return(const siginfo_t *info, struct ucontext *context)
{
    struct signal_set set = {{1u << (info->si_signo - 1)}};
    KERNEL(__NR_rt_sigprocmask, SIG_BLOCK, &set, 0, sizeof set);
    force_signal(info, (struct signal_set *)&context->uc_sigmask);
}

/* Replaces SIG_DFL, which is the action at the start and after SA_RESETHAND, with `wrapper`. */
static void replace_default_action(void *wrapper)
{
    struct native_action action = {};
    if (exchange_action(SIGBUS, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
        install_wrapper(&action, wrapper);
        exchange_action(SIGBUS, &action, nullptr);
    }
}

void catch_address_errors(void)
{
    replace_default_action(run_default_bus_action);
}

static bool raise_segmentation_fault(const siginfo_t *info, struct ucontext *context)
{
    word address = get_fault_address(info, &context->uc_mcontext);
    if (address < KERNEL_SPACE_START)
        return false;
    siginfo_t fault = {.si_signo = SIGSEGV, .si_code = SEGV_MAPERR};
    fault.si_addr = to_pointer(address);
    force_signal_on_return(&fault, context);
    return true;
}

bool redirect_address_error(int signal, const siginfo_t *info, struct ucontext *context, word slot)
{
    if (signal != SIGBUS || !raise_segmentation_fault(info, context))
        return false;
    replace_default_action(get_handler_entry(slot)); /* The program's handler has not run. */
    return true;
}

void run_default_bus_action(int signal, siginfo_t *info, struct ucontext *context)
{
    if (raise_segmentation_fault(info, context)) {
        catch_address_errors();
    } else {
        exchange_action(signal, &(struct native_action){.sa_handler = SIG_DFL}, nullptr);
        force_signal_on_return(info, context);
    }
}
