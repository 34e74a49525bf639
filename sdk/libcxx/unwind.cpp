// The replacement for an unwinder and a personality routine.
//
// __pexe_unwind leaves functions one by one and enters every landing pad on the way. A pad that
// has typed handlers asks the personality routine which of them matches. No pad is told the
// exception: those in flight form a stack, since one that is thrown during a cleanup has to be
// caught inside that cleanup.
#include <exception>
#include <typeinfo>

#include "cxa_exception.h"
#include "cxa_handlers.h"
#include "private_typeinfo.h"

namespace __cxxabiv1
{

// The finalizer's lower-exceptions pass makes a list of these for a landing pad. Each is the type
// of a handler with its selector, or SPECIFICATION followed by a list of the types that it allows.
struct Clause {
    enum { SPECIFICATION = -1, END };
    const __shim_type_info *type;
    int selector;
};

extern "C" {
// The finalizer defines this.
[[noreturn]] void __pexe_unwind();
[[noreturn]] void __terminate_for_exception() noexcept;
// libc++abi's own routines, renamed when it is compiled.
void *__libcxxabi_begin_catch(void *exception) noexcept;
}

namespace
{

thread_local _Unwind_Exception *in_flight;

__cxa_exception *get_header(_Unwind_Exception *exception)
{
    return reinterpret_cast<__cxa_exception *>(exception + 1) - 1;
}

// Only a C++ exception has a type. On a match, `object` is what the handler receives.
bool matches(const __shim_type_info *handler_type, _Unwind_Exception *exception, void *&object)
{
    if (!__isOurExceptionClass(exception))
        return false;
    __cxa_exception *header = get_header(exception);
    object = __getExceptionClass(exception) == kOurDependentExceptionClass
        ? reinterpret_cast<__cxa_dependent_exception *>(header)->primaryException
        : header + 1;
    return handler_type->can_catch(static_cast<__shim_type_info *>(header->exceptionType), object);
}

bool allows(const Clause *specification, _Unwind_Exception *exception)
{
    void *object;
    while ((++specification)->selector != Clause::END) {
        if (matches(specification->type, exception, object))
            return true;
    }
    return false;
}

bool allows_current_exception(const Clause *specification)
{
    return allows(specification, &__cxa_get_globals()->caughtExceptions->unwindHeader);
}

} // namespace

extern "C" {

// In _Unwind_Exception, private_1 is the exception below on the stack, and private_2 is the
// specification that rejected it.
_Unwind_Reason_Code _Unwind_RaiseException(_Unwind_Exception *exception)
{
    exception->private_1 = reinterpret_cast<_Unwind_Word>(in_flight);
    in_flight = exception;
    __pexe_unwind();
}

void _Unwind_DeleteException(_Unwind_Exception *exception)
{
    if (exception->exception_cleanup)
        exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}

// Returns the selector of the first type that matches, -1 if a specification rejects the
// exception before that, or else 0.
int __gxx_personality_v0(const Clause *clause) noexcept
{
    _Unwind_Exception *exception = in_flight;
    for (void *object; clause->selector != Clause::END; clause++) {
        if (clause->selector == Clause::SPECIFICATION) {
            if (!allows(clause, exception)) {
                exception->private_2 = reinterpret_cast<_Unwind_Word>(clause);
                return -1;
            }
            while (clause->selector != Clause::END)
                clause++;
        } else if (matches(clause->type, exception, object)) {
            get_header(exception)->adjustedPtr = object;
            return clause->selector;
        }
    }
    return 0;
}

void *__cxa_get_exception_ptr(void *) noexcept
{
    return get_header(in_flight)->adjustedPtr;
}

void *__cxa_begin_catch(void *) noexcept
{
    _Unwind_Exception *exception = in_flight;
    in_flight = reinterpret_cast<_Unwind_Exception *>(exception->private_1);
    return __libcxxabi_begin_catch(exception);
}

// Called when an exception reaches the bottom of a thread's stack, or code that was compiled
// without exceptions; see the finalizer's guard-nounwind-calls pass.
void __terminate_for_exception() noexcept
{
    __cxa_begin_catch(nullptr);
    std::terminate();
}

void __cxa_call_terminate(void *) noexcept
{
    __terminate_for_exception();
}

// [except.unexpected] of C++14: the handler may throw something that the specification allows.
// Anything else becomes std::bad_exception, if that is allowed.
[[noreturn]] void __cxa_call_unexpected(void *)
{
    auto specification = reinterpret_cast<const Clause *>(in_flight->private_2);
    struct Handling {
        Handling()
        {
            __cxa_begin_catch(nullptr);
        }
        ~Handling()
        {
            __cxa_end_catch();
        }
    } handling;

    try {
        std::unexpected();
    } catch (...) {
        if (allows_current_exception(specification))
            throw;
    }
    try {
        throw std::bad_exception();
    } catch (...) {
        if (allows_current_exception(specification))
            throw;
    }
    std::terminate();
}

} // extern "C"
} // namespace __cxxabiv1
