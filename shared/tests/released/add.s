# What version 0.1 compiles @add to, for .ci/check-released. It is the output of
#   ch08 shared/examples/library/add.mlir --entry add --emit asm --cpu generic -O1
# at commit 5be2cd8, on x86-64 Linux.
	.file	"LLVMDialectModule"
	.text
	.globl	add_signature
	.p2align	4
	.type	add_signature,@function
add_signature:
	leaq	.Ltext_6(%rip), %rax
	retq
.Lfunc_end0:
	.size	add_signature, .Lfunc_end0-add_signature

	.globl	add_last_error
	.p2align	4
	.type	add_last_error,@function
add_last_error:
	.cfi_startproc
	jmp	mg_error_text@PLT
.Lfunc_end1:
	.size	add_last_error, .Lfunc_end1-add_last_error
	.cfi_endproc

	.globl	add_into
	.p2align	4
	.type	add_into,@function
add_into:
	.cfi_startproc
	subq	$24, %rsp
	.cfi_def_cfa_offset 32
	movq	%rsi, (%rsp)
	movq	%rdx, 8(%rsp)
	movq	%rdi, 16(%rsp)
	leaq	mg.body_5(%rip), %rdi
	movq	%rsp, %rsi
	xorl	%edx, %edx
	callq	mg_call@PLT
	xorl	%ecx, %ecx
	testq	%rax, %rax
	setne	%cl
	movl	%ecx, %eax
	addq	$24, %rsp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end2:
	.size	add_into, .Lfunc_end2-add_into
	.cfi_endproc

	.globl	_mlir_ciface_add
	.p2align	4
	.type	_mlir_ciface_add,@function
_mlir_ciface_add:
	.cfi_startproc
	subq	$24, %rsp
	.cfi_def_cfa_offset 32
	movq	$0, 48(%rdi)
	movq	$0, 40(%rdi)
	movq	$0, 32(%rdi)
	movq	$0, 24(%rdi)
	movq	$0, 16(%rdi)
	movq	$0, 8(%rdi)
	movq	$0, (%rdi)
	movq	%rsi, (%rsp)
	movq	%rdx, 8(%rsp)
	movq	%rdi, 16(%rsp)
	leaq	mg.body(%rip), %rdi
	movq	%rsp, %rsi
	xorl	%edx, %edx
	callq	mg_call@PLT
	addq	$24, %rsp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end3:
	.size	_mlir_ciface_add, .Lfunc_end3-_mlir_ciface_add
	.cfi_endproc

	.globl	add_packed_into
	.p2align	4
	.type	add_packed_into,@function
add_packed_into:
	.cfi_startproc
	movq	%rdi, %rsi
	leaq	mg.body_5(%rip), %rdi
	xorl	%edx, %edx
	jmp	mg_call@PLT
.Lfunc_end4:
	.size	add_packed_into, .Lfunc_end4-add_packed_into
	.cfi_endproc

	.globl	add_packed
	.p2align	4
	.type	add_packed,@function
add_packed:
	.cfi_startproc
	movq	%rdi, %rsi
	leaq	mg.body(%rip), %rdi
	xorl	%edx, %edx
	jmp	mg_call@PLT
.Lfunc_end5:
	.size	add_packed, .Lfunc_end5-add_packed
	.cfi_endproc

	.p2align	4
	.type	mg.body_5,@function
mg.body_5:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	pushq	%r14
	.cfi_def_cfa_offset 24
	pushq	%rbx
	.cfi_def_cfa_offset 32
	subq	$48, %rsp
	.cfi_def_cfa_offset 80
	.cfi_offset %rbx, -32
	.cfi_offset %r14, -24
	.cfi_offset %r15, -16
	movq	%rdi, %r15
	movq	(%rdi), %rbx
	pcmpeqd	%xmm0, %xmm0
	movdqa	%xmm0, 32(%rsp)
	leaq	.Ltext_2(%rip), %rcx
	leaq	32(%rsp), %rdx
	movl	$2, %esi
	movq	%rbx, %rdi
	callq	mg_check_descriptor@PLT
	movq	8(%r15), %r14
	pcmpeqd	%xmm0, %xmm0
	movdqa	%xmm0, 16(%rsp)
	leaq	.Ltext_3(%rip), %rcx
	leaq	16(%rsp), %rdx
	movl	$2, %esi
	movq	%r14, %rdi
	callq	mg_check_descriptor@PLT
	movq	16(%r15), %r15
	pcmpeqd	%xmm0, %xmm0
	movdqa	%xmm0, (%rsp)
	leaq	.Ltext_4(%rip), %rcx
	movq	%rsp, %rdx
	movl	$2, %esi
	movq	%r15, %rdi
	callq	mg_check_descriptor@PLT
	movq	24(%rbx), %rcx
	cmpq	24(%r14), %rcx
	jne	.LBB6_5
	movq	32(%rbx), %r8
	movq	32(%r14), %r9
	cmpq	%r9, %r8
	jne	.LBB6_6
	cmpq	%rcx, 24(%r15)
	jne	.LBB6_7
	cmpq	%r8, 32(%r15)
	jne	.LBB6_8
	movq	8(%rbx), %rdi
	movq	8(%r14), %rsi
	movq	8(%r15), %rdx
	callq	program.mg.sweep
	addq	$48, %rsp
	.cfi_def_cfa_offset 32
	popq	%rbx
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	retq
.LBB6_5:
	.cfi_def_cfa_offset 80
	leaq	.Lprogram.text(%rip), %rdi
	callq	mg_report@PLT
	callq	mg_abandon@PLT
.LBB6_6:
	leaq	.Lprogram.text_0(%rip), %rdi
	callq	mg_report@PLT
	callq	mg_abandon@PLT
.LBB6_7:
	leaq	.Lprogram.text_1(%rip), %rdi
	callq	mg_report@PLT
	callq	mg_abandon@PLT
.LBB6_8:
	leaq	.Lprogram.text_2(%rip), %rdi
	callq	mg_report@PLT
	callq	mg_abandon@PLT
.Lfunc_end6:
	.size	mg.body_5, .Lfunc_end6-mg.body_5
	.cfi_endproc

	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0
.LCPI7_0:
	.long	1127219200
	.long	1160773632
	.long	0
	.long	0
.LCPI7_1:
	.quad	0x4330000000000000
	.quad	0x4530000000000000
	.section	.rodata.cst8,"aM",@progbits,8
	.p2align	3, 0x0
.LCPI7_2:
	.quad	0x4370000000000000
	.text
	.p2align	4
	.type	mg.body,@function
mg.body:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$56, %rsp
	.cfi_def_cfa_offset 112
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movq	%rdi, %r14
	movq	(%rdi), %r15
	pcmpeqd	%xmm0, %xmm0
	movdqa	%xmm0, 32(%rsp)
	leaq	.Ltext_0(%rip), %rcx
	leaq	32(%rsp), %rdx
	movl	$2, %esi
	movq	%r15, %rdi
	callq	mg_check_descriptor@PLT
	movq	8(%r14), %rbp
	pcmpeqd	%xmm0, %xmm0
	movdqa	%xmm0, 16(%rsp)
	leaq	.Ltext_1(%rip), %rcx
	leaq	16(%rsp), %rdx
	movl	$2, %esi
	movq	%rbp, %rdi
	callq	mg_check_descriptor@PLT
	movq	24(%r15), %rbx
	cmpq	24(%rbp), %rbx
	jne	.LBB7_4
	movq	32(%r15), %r12
	movq	32(%rbp), %rax
	cmpq	%rax, %r12
	jne	.LBB7_5
	movq	%rax, 8(%rsp)
	movq	%rbx, %xmm0
	movq	.LCPI7_0(%rip), %xmm1
	punpckldq	%xmm1, %xmm0
	movapd	.LCPI7_1(%rip), %xmm2
	subpd	%xmm2, %xmm0
	movapd	%xmm0, %xmm3
	unpckhpd	%xmm0, %xmm3
	addsd	%xmm0, %xmm3
	movq	%r12, %xmm0
	punpckldq	%xmm1, %xmm0
	subpd	%xmm2, %xmm0
	movapd	%xmm0, %xmm1
	unpckhpd	%xmm0, %xmm1
	addsd	%xmm0, %xmm1
	mulsd	%xmm3, %xmm1
	ucomisd	.LCPI7_2(%rip), %xmm1
	ja	.LBB7_6
	movq	16(%r14), %r14
	movq	8(%r15), %rax
	movq	%rax, (%rsp)
	movq	8(%rbp), %r15
	movq	%r12, %rax
	imulq	%rbx, %rax
	leaq	64(,%rax,4), %rdi
	leaq	.Ltext(%rip), %rsi
	callq	mg_allocate@PLT
	movq	%rax, %rbp
	leaq	63(%rax), %r13
	andq	$-64, %r13
	movq	(%rsp), %rdi
	movq	%r15, %rsi
	movq	%r13, %rdx
	movq	%rbx, %rcx
	movq	%r12, %r8
	movq	8(%rsp), %r9
	callq	program.mg.sweep
	movq	%rbp, (%r14)
	movq	%r13, 8(%r14)
	movq	$0, 16(%r14)
	movq	%rbx, 24(%r14)
	movq	%r12, 32(%r14)
	movq	%r12, 40(%r14)
	movq	$1, 48(%r14)
	addq	$56, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.LBB7_4:
	.cfi_def_cfa_offset 112
	leaq	.Lprogram.text_3(%rip), %rdi
	callq	mg_report@PLT
	callq	mg_abandon@PLT
.LBB7_5:
	leaq	.Lprogram.text_4(%rip), %rdi
	callq	mg_report@PLT
	callq	mg_abandon@PLT
.LBB7_6:
	leaq	.Lprogram.text_5(%rip), %rdi
	callq	mg_report@PLT
	callq	mg_abandon@PLT
.Lfunc_end7:
	.size	mg.body, .Lfunc_end7-mg.body
	.cfi_endproc

	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0
.LCPI8_0:
	.long	0
	.long	1
	.long	2
	.long	3
	.text
	.p2align	4
	.type	program.mg.sweep,@function
program.mg.sweep:
	pushq	%rbp
	pushq	%r15
	pushq	%r14
	pushq	%r13
	pushq	%r12
	pushq	%rbx
	movq	%r9, -24(%rsp)
	movq	%rdx, -32(%rsp)
	testq	%rcx, %rcx
	jle	.LBB8_31
	movq	%r8, %rax
	shrq	$2, %rax
	movq	%r8, %r10
	andq	$-4, %r10
	movl	%r8d, %r11d
	andl	$3, %r11d
	movd	%r11d, %xmm0
	pshufd	$0, %xmm0, %xmm0
	leaq	(%rsi,%r10,4), %rdx
	movq	%rdx, -16(%rsp)
	movq	-24(%rsp), %rdx
	leaq	(,%rdx,4), %rdx
	movq	%rdx, -8(%rsp)
	leaq	(,%r8,4), %r15
	xorl	%r12d, %r12d
	pcmpgtd	.LCPI8_0(%rip), %xmm0
	movmskps	%xmm0, %ebp
	movq	%rdi, %r13
	movq	-32(%rsp), %rdx
	movq	-16(%rsp), %r14
	jmp	.LBB8_2
	.p2align	4
.LBB8_30:
	incq	%r12
	addq	-8(%rsp), %rsi
	addq	%r15, %rdx
	addq	%r15, %r13
	cmpq	%rcx, %r12
	je	.LBB8_31
.LBB8_2:
	testq	%rax, %rax
	je	.LBB8_5
	xorl	%r9d, %r9d
	movq	%rax, %rbx
	.p2align	4
.LBB8_4:
	movups	(%r13,%r9), %xmm0
	movups	(%rsi,%r9), %xmm1
	addps	%xmm0, %xmm1
	movups	%xmm1, (%rdx,%r9)
	addq	$16, %r9
	decq	%rbx
	jne	.LBB8_4
.LBB8_5:
	testq	%r11, %r11
	je	.LBB8_30
	movq	%r12, %rbx
	imulq	%r8, %rbx
	addq	%r10, %rbx
	leaq	(%rdi,%rbx,4), %r9
	xorps	%xmm0, %xmm0
	testb	$1, %bpl
	jne	.LBB8_7
	testb	$2, %bpl
	jne	.LBB8_9
.LBB8_10:
	testb	$4, %bpl
	jne	.LBB8_11
.LBB8_12:
	testb	$8, %bpl
	je	.LBB8_14
.LBB8_13:
	movss	12(%r9), %xmm1
	shufps	$228, %xmm0, %xmm1
	shufps	$36, %xmm1, %xmm0
.LBB8_14:
	movq	%r12, %r9
	imulq	-24(%rsp), %r9
	leaq	(%r14,%r9,4), %r9
	xorps	%xmm1, %xmm1
	testb	$1, %bpl
	jne	.LBB8_15
	testb	$2, %bpl
	jne	.LBB8_17
.LBB8_18:
	testb	$4, %bpl
	jne	.LBB8_19
.LBB8_20:
	testb	$8, %bpl
	je	.LBB8_22
.LBB8_21:
	movss	12(%r9), %xmm2
	shufps	$228, %xmm1, %xmm2
	shufps	$36, %xmm2, %xmm1
.LBB8_22:
	addps	%xmm1, %xmm0
	movq	-32(%rsp), %r9
	leaq	(%r9,%rbx,4), %r9
	testb	$1, %bpl
	jne	.LBB8_23
	testb	$2, %bpl
	jne	.LBB8_25
.LBB8_26:
	testb	$4, %bpl
	jne	.LBB8_27
.LBB8_28:
	testb	$8, %bpl
	je	.LBB8_30
	jmp	.LBB8_29
	.p2align	4
.LBB8_7:
	movss	(%r9), %xmm0
	testb	$2, %bpl
	je	.LBB8_10
.LBB8_9:
	movss	4(%r9), %xmm1
	movlhps	%xmm0, %xmm1
	shufps	$226, %xmm0, %xmm1
	movaps	%xmm1, %xmm0
	testb	$4, %bpl
	je	.LBB8_12
.LBB8_11:
	movss	8(%r9), %xmm1
	shufps	$48, %xmm0, %xmm1
	shufps	$132, %xmm1, %xmm0
	testb	$8, %bpl
	jne	.LBB8_13
	jmp	.LBB8_14
	.p2align	4
.LBB8_15:
	movss	(%r9), %xmm1
	testb	$2, %bpl
	je	.LBB8_18
.LBB8_17:
	movss	4(%r9), %xmm2
	movlhps	%xmm1, %xmm2
	shufps	$226, %xmm1, %xmm2
	movaps	%xmm2, %xmm1
	testb	$4, %bpl
	je	.LBB8_20
.LBB8_19:
	movss	8(%r9), %xmm2
	shufps	$48, %xmm1, %xmm2
	shufps	$132, %xmm2, %xmm1
	testb	$8, %bpl
	jne	.LBB8_21
	jmp	.LBB8_22
	.p2align	4
.LBB8_23:
	movss	%xmm0, (%r9)
	testb	$2, %bpl
	je	.LBB8_26
.LBB8_25:
	movaps	%xmm0, %xmm1
	shufps	$85, %xmm0, %xmm1
	movss	%xmm1, 4(%r9)
	testb	$4, %bpl
	je	.LBB8_28
.LBB8_27:
	movaps	%xmm0, %xmm1
	unpckhpd	%xmm0, %xmm1
	movss	%xmm1, 8(%r9)
	testb	$8, %bpl
	je	.LBB8_30
.LBB8_29:
	shufps	$255, %xmm0, %xmm0
	movss	%xmm0, 12(%r9)
	jmp	.LBB8_30
.LBB8_31:
	popq	%rbx
	popq	%r12
	popq	%r13
	popq	%r14
	popq	%r15
	popq	%rbp
	retq
.Lfunc_end8:
	.size	program.mg.sweep, .Lfunc_end8-program.mg.sweep

	.type	.Ltext_6,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
.Ltext_6:
	.asciz	"(tensor<?x?xf32>, tensor<?x?xf32>) -> (tensor<?x?xf32>)"
	.size	.Ltext_6, 56

	.type	.Ltext_4,@object
	.p2align	4, 0x0
.Ltext_4:
	.asciz	"result 0 of @add must be tensor<?x?xf32>"
	.size	.Ltext_4, 41

	.type	.Ltext_3,@object
	.p2align	4, 0x0
.Ltext_3:
	.asciz	"argument 1 of @add must be tensor<?x?xf32>"
	.size	.Ltext_3, 43

	.type	.Ltext_2,@object
	.p2align	4, 0x0
.Ltext_2:
	.asciz	"argument 0 of @add must be tensor<?x?xf32>"
	.size	.Ltext_2, 43

	.type	.Ltext_1,@object
	.p2align	4, 0x0
.Ltext_1:
	.asciz	"argument 1 of @add must be tensor<?x?xf32>"
	.size	.Ltext_1, 43

	.type	.Ltext_0,@object
	.p2align	4, 0x0
.Ltext_0:
	.asciz	"argument 0 of @add must be tensor<?x?xf32>"
	.size	.Ltext_0, 43

	.type	.Ltext,@object
	.p2align	4, 0x0
.Ltext:
	.asciz	"shared/examples/library/add.mlir:3:10: cannot allocate the result: out of memory"
	.size	.Ltext, 81

	.type	.Lprogram.text_5,@object
	.p2align	4, 0x0
.Lprogram.text_5:
	.asciz	"shared/examples/library/add.mlir:3:10: cannot allocate the result: its size in bytes overflows"
	.size	.Lprogram.text_5, 95

	.type	.Lprogram.text_4,@object
	.p2align	4, 0x0
.Lprogram.text_4:
	.asciz	"shared/examples/library/add.mlir:3:10: 'mg.add' op needs operands of the same shape, but axis 1 differs"
	.size	.Lprogram.text_4, 104

	.type	.Lprogram.text_3,@object
	.p2align	4, 0x0
.Lprogram.text_3:
	.asciz	"shared/examples/library/add.mlir:3:10: 'mg.add' op needs operands of the same shape, but axis 0 differs"
	.size	.Lprogram.text_3, 104

	.type	.Lprogram.text_2,@object
	.p2align	4, 0x0
.Lprogram.text_2:
	.asciz	"shared/examples/library/add.mlir:3:10: the buffer for result 0 has the wrong size along axis 1"
	.size	.Lprogram.text_2, 95

	.type	.Lprogram.text_1,@object
	.p2align	4, 0x0
.Lprogram.text_1:
	.asciz	"shared/examples/library/add.mlir:3:10: the buffer for result 0 has the wrong size along axis 0"
	.size	.Lprogram.text_1, 95

	.type	.Lprogram.text_0,@object
	.p2align	4, 0x0
.Lprogram.text_0:
	.asciz	"shared/examples/library/add.mlir:3:10: 'mg.add' op needs operands of the same shape, but axis 1 differs"
	.size	.Lprogram.text_0, 104

	.type	.Lprogram.text,@object
	.p2align	4, 0x0
.Lprogram.text:
	.asciz	"shared/examples/library/add.mlir:3:10: 'mg.add' op needs operands of the same shape, but axis 0 differs"
	.size	.Lprogram.text, 104

	.section	".note.GNU-stack","",@progbits
