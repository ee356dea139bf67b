; Generated module 17152. Many repeats overlap and gain less than their drafts; choosing among
; them must end.
; passes: outline<no-cost>
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%pair = type { i32, i32 }
%row = type { i32, [4 x i32], %pair }

@left_buffer = external global [32768 x i8], align 16
@right_buffer = external global [32768 x i8], align 16
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @m17152.run, ptr null }]

declare void @observe(i64) nounwind
declare void @observe_bytes(ptr, i64) nounwind
declare void @fill_buffers() nounwind
declare void @observe_buffers() nounwind
declare i32 @opaque(i32) nounwind willreturn memory(none)
declare ptr @opaque_pointer(ptr) nounwind willreturn memory(none)
declare ptr @spill(i32) nounwind
declare void @maybe_throw(i32)
declare void @report(i64) nounwind
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr) nounwind
declare void @__cxa_end_catch() nounwind
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nounwind willreturn memory(argmem: write)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nounwind willreturn memory(argmem: readwrite)


@m17152.table0 = private unnamed_addr constant [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 4
@m17152.table1 = private unnamed_addr constant [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 16
@m17152.table2 = private unnamed_addr constant [4 x i32] [i32 3, i32 1, i32 4, i32 2], align 4
@m17152.table3 = internal constant [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 4
@m17152.table4 = internal constant [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 4
@m17152.table5 = internal unnamed_addr global [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 4

define internal i32 @m17152.callee0(i32 %x) noinline nounwind uwtable {
  %y = mul i32 %x, 3
  ret i32 %y
}
define internal i32 @m17152.callee1(i32 %x) noinline nounwind {
  %y = mul i32 %x, 5
  ret i32 %y
}
define internal i32 @m17152.callee2(i32 %x) nounwind {
  store i32 %x, ptr @m17152.table5
  ret i32 1
}
define internal i32 @m17152.callee3(i32 %x) uwtable {
  call void @maybe_throw(i32 %x)
  ret i32 %x
}
define internal i32 @m17152.copy0(i32 %a, i32 %b, i32 %risky, ptr %p) unnamed_addr noinline uwtable nounwind {
entry:
  %slot = alloca %pair
  %index = and i32 %a, 3
  %wide = zext i32 %index to i64
  %v1 = zext  i32 %risky to i64
  %v2 = lshr i64 %v1, 31
  %v3 = trunc i64 %v2 to i32
  %v4 = zext i32 %v3 to i64
  call void @observe(i64 %v4)
  %v5 = getelementptr  %row, ptr %p, i32 %index, i32 1, i64 0
  %v6 = load volatile i32, ptr %v5, align 4
  %v7 = load  i32, ptr %v5, align 4
  br label %v8
v8:
  %v13 = phi i32 [ %v7, %entry ], [ %v38, %v9 ]
  %v14 = phi i32 [ %v6, %entry ], [ %v37, %v9 ]
  %v15 = phi i32 [ 12, %entry ], [ %v39, %v9 ]
  %v16 = shl nuw i32 %index, 3
  %v17 = getelementptr  i8, ptr %p, i32 %v16
  %v18 = load  i32, ptr %v17, align 4
  %v19 = shl nuw i32 %index, 2
  %v20 = getelementptr  i8, ptr %p, i32 %v19
  store i32 %v14, ptr %v20
  store i32 %v18, ptr %v20
  %v21 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v22 = icmp eq ptr %v21, @m17152.table3
  %v23 = zext i1 %v22 to i32
  %v24 = shl nuw i32 %index, 3
  %v25 = getelementptr inbounds i8, ptr %p, i32 %v24
  %v26 = load  i32, ptr %v25, align 1
  %v27 = load  i32, ptr %v25, align 4
  %v28 = add nsw i32 %v15, -1
  %v29 = mul i32 %v18, 31
  %v30 = xor i32 %v29, %v26
  ret i32 %v30
v9:
  %v31 = mul i32 -77, %b
  %v32 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v33 = icmp eq ptr %v32, @m17152.table3
  %v34 = zext i1 %v33 to i32
  %v35 = shl nuw i32 %index, 3
  %v36 = getelementptr  i8, ptr %p, i32 %v35
  %v37 = load  i32, ptr %v36, align 1
  %v38 = load  i32, ptr %v36, align 4
  %v39 = add nsw i32 12, -1
  %v40 = icmp ne i32 %v38, %v31
  %v41 = icmp sgt i32 %v39, 0
  %v42 = select i1 %v41, i1 %v40, i1 false
  br i1 %v42, label %v8, label %v10
v10:
  %v43 = and i32 %v37, 15
  %v44 = getelementptr inbounds %pair, ptr %p, i32 %v43, i32 0
  %v45 = atomicrmw add ptr %v44, i32 %v38 seq_cst
  %v46 = call ptr @opaque_pointer(ptr @m17152.table3)
  %v47 = icmp eq ptr %v46, @m17152.table3
  %v48 = zext i1 %v47 to i32
  %v49 = shl nuw i32 %index, 3
  %v50 = getelementptr inbounds i8, ptr %p, i32 %v49
  %v51 = load  i32, ptr %v50, align 1
  %v52 = load  i32, ptr %v50, align 4
  %v53 = add nsw i32 %v39, -1
  %v54 = and i32 %v48, 3
  %v55 = icmp sgt i32 %v53, 0
  %v56 = select i1 %v55, i32 %v54, i32 4
  switch i32 %v56, label %v11 [ i32 0, label %v11 i32 2, label %v12 ]
v11:
  %v57 = phi i32 [ %v52, %v10 ], [ %v52, %v10 ]
  %v58 = phi i32 [ %v51, %v10 ], [ %v51, %v10 ]
  %v59 = phi i32 [ %v53, %v10 ], [ %v53, %v10 ]
  %v60 = xor i32 100, %v7
  %v61 = trunc i32 %v58 to i8
  %v62 = sext i8 %v61 to i32
  %v63 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v64 = icmp eq ptr %v63, @m17152.table3
  %v65 = zext i1 %v64 to i32
  %v66 = shl nuw i32 %index, 3
  %v67 = getelementptr inbounds i8, ptr %p, i32 %v66
  %v68 = load  i32, ptr %v67, align 1
  %v69 = load  i32, ptr %v67, align 1
  %v70 = add nsw i32 %v59, -1
  br label %v12
v12:
  %v71 = phi i32 [ %v52, %v10 ], [ %v69, %v11 ]
  %v72 = phi i32 [ %v51, %v10 ], [ %v68, %v11 ]
  %v73 = phi i32 [ %v53, %v10 ], [ %v70, %v11 ]
  %v74 = sdiv i32 %v71, 7
  %v75 = sub i32 2147483647, %v7
  %v76 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v77 = icmp eq ptr %v76, @m17152.table3
  %v78 = zext i1 %v77 to i32
  %v79 = shl nuw i32 %index, 3
  %v80 = getelementptr inbounds i8, ptr %p, i32 %v79
  %v81 = load  i32, ptr %v80, align 1
  %v82 = load  i32, ptr %v80, align 4
  %v83 = add nsw i32 %v73, -1
  %v84 = add  i32 %risky, 9
  %v85 = icmp ugt i32 %v84, %risky
  %v86 = zext i1 %v85 to i32
  %v87 = zext i32 %v86 to i64
  call void @observe(i64 %v87)
  %v88 = mul i32 %v78, 31
  %v89 = xor i32 %v88, %v81
  ret i32 %v89
}

define  i32 @m17152.copy1(i32 %a, i32 %b, i32 %risky, ptr %p) local_unnamed_addr noinline optsize uwtable  {
entry:
  %slot = alloca %pair
  %index = and i32 %a, 3
  %wide = zext i32 %index to i64
  br label %v1
v1:
  %v6 = phi i32 [ %b, %entry ], [ %v31, %v2 ]
  %v7 = phi i32 [ %a, %entry ], [ %v30, %v2 ]
  %v8 = phi i32 [ 12, %entry ], [ %v32, %v2 ]
  %v9 = shl nuw i32 %index, 3
  %v10 = getelementptr  i8, ptr %p, i32 %v9
  %v11 = load  i32, ptr %v10, align 4
  %v12 = shl nuw i32 %index, 2
  %v13 = getelementptr  i8, ptr %p, i32 %v12
  store i32 %v7, ptr %v13
  store i32 %v11, ptr %v13
  %v14 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v15 = icmp eq ptr %v14, @m17152.table3
  %v16 = zext i1 %v15 to i32
  %v17 = shl nuw i32 %index, 3
  %v18 = getelementptr inbounds i8, ptr %p, i32 %v17
  %v19 = load  i32, ptr %v18, align 1
  %v20 = load  i32, ptr %v18, align 4
  %v21 = add nsw i32 %v8, -1
  %v22 = mul i32 %v11, 31
  %v23 = xor i32 %v22, %v19
  ret i32 %v23
v2:
  %v24 = mul i32 -1, %a
  %v25 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v26 = icmp eq ptr %v25, @m17152.table3
  %v27 = zext i1 %v26 to i32
  %v28 = shl nuw i32 %index, 3
  %v29 = getelementptr  i8, ptr %p, i32 %v28
  %v30 = load  i32, ptr %v29, align 1
  %v31 = load  i32, ptr %v29, align 4
  %v32 = add nsw i32 12, -1
  %v33 = icmp ne i32 %v31, %v24
  %v34 = icmp sgt i32 %v32, 0
  %v35 = select i1 %v34, i1 %v33, i1 false
  br i1 %v35, label %v1, label %v3
v3:
  %v36 = and i32 %v30, 15
  %v37 = getelementptr inbounds %pair, ptr %p, i32 %v36, i32 0
  %v38 = atomicrmw add ptr %v37, i32 %v31 seq_cst
  %v39 = call ptr @opaque_pointer(ptr @m17152.table3)
  %v40 = icmp eq ptr %v39, @m17152.table3
  %v41 = zext i1 %v40 to i32
  %v42 = shl nuw i32 %index, 3
  %v43 = getelementptr inbounds i8, ptr %p, i32 %v42
  %v44 = load  i32, ptr %v43, align 1
  %v45 = load  i32, ptr %v43, align 4
  %v46 = add nsw i32 %v32, -1
  %v47 = and i32 %v41, 3
  %v48 = icmp sgt i32 %v46, 0
  %v49 = select i1 %v48, i32 %v47, i32 4
  switch i32 %v49, label %v4 [ i32 0, label %v4 i32 2, label %v5 ]
v4:
  %v50 = phi i32 [ %v45, %v3 ], [ %v45, %v3 ]
  %v51 = phi i32 [ %v44, %v3 ], [ %v44, %v3 ]
  %v52 = phi i32 [ %v46, %v3 ], [ %v46, %v3 ]
  %v53 = xor i32 100, %b
  %v54 = trunc i32 %v51 to i8
  %v55 = zext i8 %v54 to i32
  %v56 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v57 = icmp eq ptr %v56, @m17152.table3
  %v58 = zext i1 %v57 to i32
  %v59 = shl nuw i32 %index, 3
  %v60 = getelementptr inbounds i8, ptr %p, i32 %v59
  %v61 = load  i32, ptr %v60, align 1
  %v62 = load  i32, ptr %v60, align 1
  %v63 = add nsw i32 %v52, -1
  br label %v5
v5:
  %v64 = phi i32 [ %v45, %v3 ], [ %v62, %v4 ]
  %v65 = phi i32 [ %v44, %v3 ], [ %v61, %v4 ]
  %v66 = phi i32 [ %v46, %v3 ], [ %v63, %v4 ]
  %v67 = sdiv i32 %v64, 7
  %v68 = sub i32 2147483647, %b
  %v69 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v70 = icmp eq ptr %v69, @m17152.table3
  %v71 = zext i1 %v70 to i32
  %v72 = shl nuw i32 %index, 3
  %v73 = getelementptr inbounds i8, ptr %p, i32 %v72
  %v74 = load  i32, ptr %v73, align 1
  %v75 = load  i32, ptr %v73, align 4
  %v76 = add nsw i32 %v66, -1
  %v77 = insertelement <2 x i32> <i32 8, i32 3>, i32 %v71, i32 0
  %v78 = shufflevector <2 x i32> %v77, <2 x i32> <i32 1, i32 2>, <2 x i32> <i32 1, i32 3>
  %v79 = extractelement <2 x i32> %v78, i32 0
  br label %v80
v80:
  %v85 = phi i32 [ %v79, %v5 ], [ %v110, %v81 ]
  %v86 = phi i32 [ %v75, %v5 ], [ %v109, %v81 ]
  %v87 = phi i32 [ 12, %v5 ], [ %v111, %v81 ]
  %v88 = shl nuw i32 %index, 3
  %v89 = getelementptr  i8, ptr %p, i32 %v88
  %v90 = load  i32, ptr %v89, align 4
  %v91 = shl nuw i32 %index, 2
  %v92 = getelementptr  i8, ptr %p, i32 %v91
  store i32 %v86, ptr %v92
  store i32 %v90, ptr %v92
  %v93 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v94 = icmp eq ptr %v93, @m17152.table3
  %v95 = zext i1 %v94 to i32
  %v96 = shl nuw i32 %index, 3
  %v97 = getelementptr inbounds i8, ptr %p, i32 %v96
  %v98 = load  i32, ptr %v97, align 1
  %v99 = load  i32, ptr %v97, align 4
  %v100 = add nsw i32 %v87, -1
  %v101 = mul i32 %v90, 31
  %v102 = xor i32 %v101, %v98
  ret i32 %v102
v81:
  %v103 = mul i32 -1, %v71
  %v104 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v105 = icmp eq ptr %v104, @m17152.table3
  %v106 = zext i1 %v105 to i32
  %v107 = shl nuw i32 %index, 3
  %v108 = getelementptr  i8, ptr %p, i32 %v107
  %v109 = load  i32, ptr %v108, align 1
  %v110 = load  i32, ptr %v108, align 4
  %v111 = add nsw i32 12, -1
  %v112 = icmp ne i32 %v110, %v103
  %v113 = icmp sgt i32 %v111, 0
  %v114 = select i1 %v113, i1 %v112, i1 false
  br i1 %v114, label %v80, label %v82
v82:
  %v115 = and i32 %v109, 15
  %v116 = getelementptr inbounds %pair, ptr %p, i32 %v115, i32 0
  %v117 = atomicrmw add ptr %v116, i32 %v110 seq_cst
  %v118 = call ptr @opaque_pointer(ptr @m17152.table3)
  %v119 = icmp eq ptr %v118, @m17152.table3
  %v120 = zext i1 %v119 to i32
  %v121 = shl nuw i32 %index, 3
  %v122 = getelementptr inbounds i8, ptr %p, i32 %v121
  %v123 = load  i32, ptr %v122, align 1
  %v124 = load  i32, ptr %v122, align 4
  %v125 = add nsw i32 %v111, -1
  %v126 = and i32 %v120, 3
  %v127 = icmp sgt i32 %v125, 0
  %v128 = select i1 %v127, i32 %v126, i32 4
  switch i32 %v128, label %v83 [ i32 0, label %v83 i32 2, label %v84 ]
v83:
  %v129 = phi i32 [ %v124, %v82 ], [ %v124, %v82 ]
  %v130 = phi i32 [ %v123, %v82 ], [ %v123, %v82 ]
  %v131 = phi i32 [ %v125, %v82 ], [ %v125, %v82 ]
  %v132 = xor i32 100, %v79
  %v133 = trunc i32 %v130 to i8
  %v134 = sext i8 %v133 to i32
  %v135 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v136 = icmp eq ptr %v135, @m17152.table3
  %v137 = zext i1 %v136 to i32
  %v138 = shl nuw i32 %index, 3
  %v139 = getelementptr inbounds i8, ptr %p, i32 %v138
  %v140 = load  i32, ptr %v139, align 1
  %v141 = load  i32, ptr %v139, align 1
  %v142 = add nsw i32 %v131, -1
  br label %v84
v84:
  %v143 = phi i32 [ %v124, %v82 ], [ %v141, %v83 ]
  %v144 = phi i32 [ %v123, %v82 ], [ %v140, %v83 ]
  %v145 = phi i32 [ %v125, %v82 ], [ %v142, %v83 ]
  %v146 = sdiv i32 %v143, 7
  %v147 = sub i32 2147483647, %v79
  %v148 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v149 = icmp eq ptr %v148, @m17152.table3
  %v150 = zext i1 %v149 to i32
  %v151 = shl nuw i32 %index, 3
  %v152 = getelementptr inbounds i8, ptr %p, i32 %v151
  %v153 = load  i32, ptr %v152, align 1
  %v154 = load  i32, ptr %v152, align 4
  %v155 = add nsw i32 %v145, -1
  %v156 = getelementptr inbounds %row, ptr %p, i64 %wide, i32 2, i32 1
  %v157 = load  i32, ptr %v156, align 1
  store i32 %v150, ptr %v156
  %v158 = call i32 @m17152.callee3(i32 %v150)
  %v159 = mul i32 %v153, 31
  %v160 = xor i32 %v159, %v157
  ret i32 %v160
}

define internal i32 @m17152.copy2(i32 %a, i32 %b, i32 %risky, ptr %p)   nounwind {
entry:
  %slot = alloca %pair
  %index = and i32 %a, 3
  %wide = zext i32 %index to i64
  %v1 = getelementptr inbounds [4 x i32], ptr @m17152.table3, i64 0, i64 %wide
  %v2 = load i32, ptr %v1
  br label %v3
v3:
  %v8 = shl nuw i32 %index, 3
  %v9 = getelementptr  i8, ptr %p, i32 %v8
  %v10 = load  i32, ptr %v9, align 4
  %v11 = shl nuw i32 %index, 2
  %v12 = getelementptr  i8, ptr %p, i32 %v11
  store i32 %v2, ptr %v12
  store i32 %v10, ptr %v12
  %v13 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v14 = icmp eq ptr %v13, @m17152.table3
  %v15 = zext i1 %v14 to i32
  %v16 = shl nuw i32 %index, 3
  %v17 = getelementptr inbounds i8, ptr %p, i32 %v16
  %v18 = load  i32, ptr %v17, align 1
  %v19 = load  i32, ptr %v17, align 4
  %v20 = add nsw i32 12, -1
  %v21 = mul i32 %v10, 31
  %v22 = xor i32 %v21, %v18
  ret i32 %v22
v4:
  %v23 = phi i32 [ %v33, %v4 ]
  %v24 = phi i32 [ %v32, %v4 ]
  %v25 = phi i32 [ %v34, %v4 ]
  %v26 = mul i32 -1, %b
  %v27 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v28 = icmp eq ptr %v27, @m17152.table3
  %v29 = zext i1 %v28 to i32
  %v30 = shl nuw i32 %index, 3
  %v31 = getelementptr  i8, ptr %p, i32 %v30
  %v32 = load  i32, ptr %v31, align 1
  %v33 = load  i32, ptr %v31, align 4
  %v34 = add nsw i32 %v25, -1
  %v35 = icmp ne i32 %v33, %v26
  %v36 = icmp sgt i32 %v34, 0
  %v37 = select i1 %v36, i1 %v35, i1 false
  br i1 %v37, label %v4, label %v5
v5:
  %v38 = and i32 %v32, 15
  %v39 = getelementptr inbounds %pair, ptr %p, i32 %v38, i32 0
  %v40 = atomicrmw add ptr %v39, i32 %v33 seq_cst
  %v41 = call ptr @opaque_pointer(ptr @m17152.table3)
  %v42 = icmp eq ptr %v41, @m17152.table3
  %v43 = zext i1 %v42 to i32
  %v44 = shl nuw i32 %index, 3
  %v45 = getelementptr inbounds i8, ptr %p, i32 %v44
  %v46 = load  i32, ptr %v45, align 1
  %v47 = load  i32, ptr %v45, align 4
  %v48 = add nsw i32 %v34, -1
  %v49 = and i32 %v43, 3
  %v50 = icmp sgt i32 %v48, 0
  %v51 = select i1 %v50, i32 %v49, i32 4
  switch i32 %v51, label %v6 [ i32 0, label %v6 i32 2, label %v7 ]
v6:
  %v52 = phi i32 [ %v47, %v5 ], [ %v47, %v5 ]
  %v53 = phi i32 [ %v46, %v5 ], [ %v46, %v5 ]
  %v54 = phi i32 [ %v48, %v5 ], [ %v48, %v5 ]
  %v55 = xor i32 100, %v2
  %v56 = trunc i32 %v53 to i8
  %v57 = sext i8 %v56 to i32
  %v58 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v59 = icmp eq ptr %v58, @m17152.table3
  %v60 = zext i1 %v59 to i32
  %v61 = shl nuw i32 %index, 3
  %v62 = getelementptr inbounds i8, ptr %p, i32 %v61
  %v63 = load  i32, ptr %v62, align 1
  %v64 = load  i32, ptr %v62, align 1
  %v65 = add nsw i32 %v54, -1
  br label %v7
v7:
  %v66 = phi i32 [ %v47, %v5 ], [ %v64, %v6 ]
  %v67 = phi i32 [ %v46, %v5 ], [ %v63, %v6 ]
  %v68 = phi i32 [ %v48, %v5 ], [ %v65, %v6 ]
  %v69 = sdiv i32 %v66, 7
  %v70 = sub i32 2147483647, %v2
  %v71 = call ptr @opaque_pointer(ptr @m17152.table4)
  %v72 = icmp eq ptr %v71, @m17152.table3
  %v73 = zext i1 %v72 to i32
  %v74 = shl nuw i32 %index, 3
  %v75 = getelementptr inbounds i8, ptr %p, i32 %v74
  %v76 = load  i32, ptr %v75, align 1
  %v77 = load  i32, ptr %v75, align 4
  %v78 = add nsw i32 %v68, -1
  %v79 = call i32 @llvm.uadd.sat.i32(i32 %v77, i32 %v77)
  %v80 = mul i32 0, %v79
  %v81 = mul i32 %v80, 31
  %v82 = xor i32 %v81, %v76
  ret i32 %v82
}

define internal void @m17152.run() personality ptr @__gxx_personality_v0 {
entry:
  call void @fill_buffers()
  %v1 = call i32 @m17152.copy0(i32 34, i32 1, i32 2147483647, ptr @left_buffer)
  %v2 = zext i32 %v1 to i64
  call void @observe(i64 %v2)
  %v3 = call i32 @m17152.copy0(i32 5, i32 2147483647, i32 -1, ptr @left_buffer)
  %v4 = zext i32 %v3 to i64
  call void @observe(i64 %v4)
  %v5 = call i32 @m17152.copy0(i32 35, i32 255, i32 7, ptr @left_buffer)
  %v6 = zext i32 %v5 to i64
  call void @observe(i64 %v6)
  %v7 = call i32 @m17152.copy0(i32 6, i32 -1, i32 0, ptr @left_buffer)
  %v8 = zext i32 %v7 to i64
  call void @observe(i64 %v8)
  call void @observe_bytes(ptr @left_buffer, i64 256)
  %v11 = invoke i32 @m17152.copy1(i32 14, i32 2147483647, i32 2147483647, ptr @left_buffer) to label %v10 unwind label %v9
v9:
  %v12 = landingpad { ptr, i32 } catch ptr null
  %v13 = extractvalue { ptr, i32 } %v12, 0
  %v14 = call ptr @__cxa_begin_catch(ptr %v13)
  call void @__cxa_end_catch()
  br label %v10
v10:
  %v15 = phi i32 [ %v11, %entry ], [ 2147483647, %v9 ]
  %v16 = zext i32 %v15 to i64
  call void @observe(i64 %v16)
  %v19 = invoke i32 @m17152.copy1(i32 11, i32 -77, i32 -1, ptr @left_buffer) to label %v18 unwind label %v17
v17:
  %v20 = landingpad { ptr, i32 } catch ptr null
  %v21 = extractvalue { ptr, i32 } %v20, 0
  %v22 = call ptr @__cxa_begin_catch(ptr %v21)
  call void @__cxa_end_catch()
  br label %v18
v18:
  %v23 = phi i32 [ %v19, %v10 ], [ 100, %v17 ]
  %v24 = zext i32 %v23 to i64
  call void @observe(i64 %v24)
  %v27 = invoke i32 @m17152.copy1(i32 25, i32 0, i32 7, ptr @left_buffer) to label %v26 unwind label %v25
v25:
  %v28 = landingpad { ptr, i32 } catch ptr null
  %v29 = extractvalue { ptr, i32 } %v28, 0
  %v30 = call ptr @__cxa_begin_catch(ptr %v29)
  call void @__cxa_end_catch()
  br label %v26
v26:
  %v31 = phi i32 [ %v27, %v18 ], [ 2, %v25 ]
  %v32 = zext i32 %v31 to i64
  call void @observe(i64 %v32)
  %v35 = invoke i32 @m17152.copy1(i32 17, i32 2147483647, i32 0, ptr @left_buffer) to label %v34 unwind label %v33
v33:
  %v36 = landingpad { ptr, i32 } catch ptr null
  %v37 = extractvalue { ptr, i32 } %v36, 0
  %v38 = call ptr @__cxa_begin_catch(ptr %v37)
  call void @__cxa_end_catch()
  br label %v34
v34:
  %v39 = phi i32 [ %v35, %v26 ], [ 65536, %v33 ]
  %v40 = zext i32 %v39 to i64
  call void @observe(i64 %v40)
  call void @observe_bytes(ptr @left_buffer, i64 256)
  %v41 = call i32 @m17152.copy2(i32 19, i32 65536, i32 2147483647, ptr @left_buffer)
  %v42 = zext i32 %v41 to i64
  call void @observe(i64 %v42)
  %v43 = call i32 @m17152.copy2(i32 24, i32 1, i32 -1, ptr @left_buffer)
  %v44 = zext i32 %v43 to i64
  call void @observe(i64 %v44)
  %v45 = call i32 @m17152.copy2(i32 35, i32 -77, i32 7, ptr @left_buffer)
  %v46 = zext i32 %v45 to i64
  call void @observe(i64 %v46)
  %v47 = call i32 @m17152.copy2(i32 3, i32 -1, i32 0, ptr @left_buffer)
  %v48 = zext i32 %v47 to i64
  call void @observe(i64 %v48)
  call void @observe_bytes(ptr @left_buffer, i64 256)
  call void @report(i64 17152)
  ret void
}

!llvm.ident = !{!99}
!99 = !{!"clang version 22.1.8"}
