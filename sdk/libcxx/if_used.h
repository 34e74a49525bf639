// libc++ sets up every standard stream and every locale facet, and so would keep all their code
// in any program that prints. if_used.sed makes each of those statements depend on whether the
// program refers to the stream, or to the facet's id, without which no code can find the facet.
#pragma once

// The finalizer's prune-optional-calls pass clears the action if nothing uses the variable.
extern "C" [[clang::nomerge]] void __call_if_used(const void *variable, void (*action)(void *),
                                                  void *context);

template <class Action>
[[gnu::always_inline]] inline void call_if_used(const void *variable, Action action)
{
    __call_if_used(variable, [](void *context) { (*static_cast<Action *>(context))(); }, &action);
}

#define IF_USED(variable, ...) call_if_used(&variable, [&] { __VA_ARGS__; })
#define INSTALL_IF_USED(...)                                                                       \
    IF_USED(std::remove_pointer_t<decltype(__VA_ARGS__)>::id, install(__VA_ARGS__))
#define INSTALL_FROM_IF_USED(source, ...)                                                          \
    call_if_used(&__VA_ARGS__::id, [&] { install_from<__VA_ARGS__>(source); })
