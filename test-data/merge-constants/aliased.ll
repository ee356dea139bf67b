; Aliases without unnamed_addr have addresses of their own, also at the end of a chain.
@a = private unnamed_addr constant i32 7
@b = private unnamed_addr constant i32 7
@first = alias i32, ptr @a
@link = internal unnamed_addr alias i32, ptr @b
@second = alias i32, ptr @link
