#include "tools/server/scripting/sandbox/interpreter.h"

#include <cstdio>
#include <cstdlib>

#include <js/CompilationAndEvaluation.h>
#include <js/Conversions.h>
#include <js/Initialization.h>
#include <js/MemoryCallbacks.h>
#include <js/Promise.h>
#include <js/SourceText.h>
#include <js/Stack.h>
#include <js/experimental/JSStencil.h>
#include <jsapi.h>
#include <jsfriendapi.h>
#include <malloc.h>

namespace orrery::scripting {

struct Interpreter::State {
    State(Channel& owner, JSContext* js) : channel(owner), context(js), run(js), rejected(js) {}

    Channel& channel;
    JSContext* context;
    RefPtr<JS::Stencil> api;                         ///< Compiled once, for every realm.
    JS::PersistentRootedValue run;                   ///< `run` of api/main.js, in the current realm.
    JS::PersistentRootedVector<JSObject*> rejected;  ///< Promises that had no handler when they were rejected.
    std::size_t tolerated_garbage = 0;
};

namespace {

using State = Interpreter::State;

constexpr std::size_t stack_size = std::size_t{2} << 20;

/// This source evaluates to a function that takes the native functions and returns `run`. The closure hides both from
/// scripts.
constexpr std::string_view api_source =
    "(function (native) {\n"
#include "api.inc"
    "return run; })";

void require(bool succeeded) {
    if (succeeded) return;
    std::fputs("orrery-sandbox: SpiderMonkey has failed\n", stderr);
    std::_Exit(EXIT_FAILURE);
}

State& state_of(JSContext* context) {
    return *static_cast<State*>(JS_GetContextPrivate(context));
}

std::string to_text(JSContext* context, JS::HandleValue value) {
    const JS::RootedString string(context, JS::ToString(context, value));
    require(string != nullptr);
    JSLinearString* const linear = JS_EnsureLinearString(context, string);
    require(linear != nullptr);
    std::string text(JS::GetDeflatedUTF8StringLength(linear), '\0');
    JS::DeflateStringToUTF8Buffer(linear, {text.data(), text.size()});
    return text;
}

JS::Value to_value(JSContext* context, std::string_view text) {
    JSString* const string = JS_NewStringCopyUTF8N(context, JS::UTF8Chars(text.data(), text.size()));
    require(string != nullptr);
    return JS::StringValue(string);
}

JS::SourceText<mozilla::Utf8Unit> to_source(JSContext* context, std::string_view text) {
    JS::SourceText<mozilla::Utf8Unit> source;
    require(source.init(context, text.data(), text.size(), JS::SourceOwnership::Borrowed));
    return source;
}

// The natives, which api/protocol.d.ts describes.

bool ask(JSContext* context, unsigned count, JS::Value* values) {
    const JS::CallArgs call = JS::CallArgsFromVp(count, values);
    Channel& channel = state_of(context).channel;
    channel.send(Message::Kind::Ask, to_text(context, call.get(0)));
    const std::optional<Message> answer = channel.receive();
    if (!answer) std::_Exit(EXIT_SUCCESS);
    call.rval().set(to_value(context, answer->text));
    return true;
}

bool evaluate(JSContext* context, unsigned count, JS::Value* values) {
    const JS::CallArgs call = JS::CallArgsFromVp(count, values);
    const std::string text = to_text(context, call.get(0));
    const std::string name = to_text(context, call.get(1));
    JS::CompileOptions options(context);
    options.setFileAndLine(name.c_str(), 0);
    auto source = to_source(context, text);
    return JS::Evaluate(context, options, source, call.rval());
}

bool settle_promises(JSContext* context, unsigned count, JS::Value* values) {
    js::RunJobs(context);
    JS::CallArgsFromVp(count, values).rval().setUndefined();
    return true;
}

bool throw_unhandled_rejection(JSContext* context, unsigned count, JS::Value* values) {
    for (JSObject* const rejected : state_of(context).rejected) {
        const JS::RootedObject promise(context, rejected);
        if (JS::GetPromiseIsHandled(promise)) continue;
        const JS::RootedValue reason(context, JS::GetPromiseResult(promise));
        JS_SetPendingException(context, reason);
        return false;
    }
    JS::CallArgsFromVp(count, values).rval().setUndefined();
    return true;
}

const JSFunctionSpec natives[] = {
    JS_FN("ask", ask, 1, 0),
    JS_FN("evaluate", evaluate, 2, 0),
    JS_FN("settlePromises", settle_promises, 0, 0),
    JS_FN("throwUnhandledRejection", throw_unhandled_rejection, 0, 0),
    JS_FS_END,
};

void note_rejection(JSContext* context, bool, JS::HandleObject promise, JS::PromiseRejectionHandlingState handling,
                    void*) {
    auto& rejected = state_of(context).rejected;
    if (handling == JS::PromiseRejectionHandlingState::Unhandled) {
        require(rejected.append(promise));
    } else if (!rejected.empty() && rejected.back() == promise) {
        rejected.popBack();
    }
}

std::size_t heap_size(JSContext* context) {
    const struct mallinfo2 heap = ::mallinfo2();
    return heap.uordblks + heap.hblkhd + JS_GetGCParameter(context, JSGC_BYTES);
}

}  // namespace

Interpreter::Interpreter(Channel& channel, std::size_t memory) {
    require(JS_Init());
    JSContext* const context = JS_NewContext(UINT32_MAX);
    require(context != nullptr && js::UseInternalJobQueues(context) && JS::InitSelfHostedCode(context));
    state_ = std::make_unique<State>(channel, context);
    JS_SetContextPrivate(context, state_.get());
    JS_SetNativeStackQuota(context, stack_size);
    JS::SetPromiseRejectionTrackerCallback(context, note_rejection);
    // End the process here, because a script could catch an out-of-memory exception.
    JS::SetOutOfMemoryCallback(context, [](JSContext*, void*) { std::_Exit(out_of_memory_status); }, nullptr);

    const auto an_eighth_in_megabytes = static_cast<std::uint32_t>(std::max<std::size_t>(memory >> 23, 1));
    JS_SetGCParameter(context, JSGC_ALLOCATION_THRESHOLD, an_eighth_in_megabytes);
    JS_SetGCParameter(context, JSGC_MALLOC_THRESHOLD_BASE, an_eighth_in_megabytes);
    JS_SetGCParameter(context, JSGC_MAX_NURSERY_BYTES, 1 << 20);
    state_->tolerated_garbage = heap_size(context) + memory / 16;
    reset();
}

Interpreter::~Interpreter() = default;

std::string Interpreter::run(std::string_view job) {
    JSContext* const context = state_->context;
    const JSAutoRealm realm(context, &state_->run.toObject());
    const JS::RootedValue argument(context, to_value(context, job));
    JS::RootedValue outcome(context);
    require(JS::Call(context, JS::UndefinedHandleValue, state_->run, JS::HandleValueArray(argument), &outcome));
    return to_text(context, outcome);
}

void Interpreter::reset() {
    JSContext* const context = state_->context;
    state_->run.setUndefined();
    state_->rejected.clear();
    if (heap_size(context) > state_->tolerated_garbage) {
        JS::PrepareForFullGC(context);
        JS::NonIncrementalGC(context, JS::GCOptions::Shrink, JS::GCReason::API);
        ::malloc_trim(0);
    }

    static const JSClass global_class = {"Global", JSCLASS_GLOBAL_FLAGS, &JS::DefaultGlobalClassOps};
    const JS::RootedObject global(
        context, JS_NewGlobalObject(context, &global_class, nullptr, JS::FireOnNewGlobalHook, JS::RealmOptions()));
    require(global != nullptr);
    const JSAutoRealm realm(context, global);

    JS::CompileOptions options(context);
    options.setFileAndLine("<api>", 1).setForceStrictMode();
    options.setForceFullParse();
    if (!state_->api) {
        auto source = to_source(context, api_source);
        state_->api = JS::CompileGlobalScriptToStencil(context, options, source);
        require(state_->api != nullptr);
    }
    const JS::RootedScript api(context,
                               JS::InstantiateGlobalStencil(context, JS::InstantiateOptions(options), state_->api));
    const JS::RootedObject native(context, JS_NewPlainObject(context));
    JS::RootedValue install(context);
    require(api != nullptr && native != nullptr && JS_DefineFunctions(context, native, natives) &&
            JS_ExecuteScript(context, api, &install));
    const JS::RootedValue argument(context, JS::ObjectValue(*native));
    require(JS::Call(context, JS::UndefinedHandleValue, install, JS::HandleValueArray(argument), &state_->run));
}

}  // namespace orrery::scripting
