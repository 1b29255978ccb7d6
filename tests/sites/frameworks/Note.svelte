<script>
  let open = $state(false);
  let title = $state("");
</script>

{#if !open}
  <div onclick={() => (open = true)}>New note</div>
{:else}
  <div>
    <input placeholder="Title" bind:value={title} />
    <button disabled={!title} onclick={() => create("svelte", title)}>Create</button>
  </div>
{/if}
