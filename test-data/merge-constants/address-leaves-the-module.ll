; Another module may compare these addresses.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@a = internal local_unnamed_addr constant i32 7
@b = internal local_unnamed_addr constant i32 7
define ptr @ga() { ret ptr @a }
define ptr @gb() { ret ptr @b }
